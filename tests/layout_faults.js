// What a reader would see as broken: a page wider than its screen, and clipped or overlapping labels.
() => {
  const faults = [];
  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page is too wide");
  for (const svg of document.querySelectorAll("svg")) {
    const frame = svg.getBoundingClientRect(), where = svg.parentNode.ariaLabel;
    const labels = [...svg.querySelectorAll("text")].map(text => {
      const box = text.getBoundingClientRect();
      // A line's box is taller than its letters.
      const slack = 0.18 * Math.min(box.width, box.height, 14 * frame.width / svg.viewBox.baseVal.width);
      return {
        text: text.textContent, slanted: /rotate\(-(?!0 |90[ )])/.test(text.getAttribute("transform")),
        left: box.left + slack, right: box.right - slack, top: box.top + slack, bottom: box.bottom - slack,
      };
    });
    labels.forEach((a, place) => {
      if (a.left < frame.left || a.right > frame.right || a.top < frame.top || a.bottom > frame.bottom)
        faults.push(`${where}: ${a.text} is clipped`);
      for (const b of labels.slice(0, place))
        if (!a.slanted && !b.slanted && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)
          faults.push(`${where}: ${a.text} overlaps ${b.text}`);
    });
  }
  return faults;
}
