import numpy as np
import pandas as pd
import pytest

from aqlib.tables import write_table


@pytest.mark.parametrize("station", ["Mill", 'Mill, "old"\nroad', "Ναύπλιο"])
def test_csv_reads_back_with_its_names_numbers_and_gaps(tmp_path, station):
    table = pd.DataFrame(
        {
            "station": [station, None],
            station: [0.1 + 0.2, np.nan],
            "n": pd.array([None, 3], "Int64"),
            "best": [True, False],
        }
    )
    write_table(table, tmp_path / "table.csv")
    back = pd.read_csv(tmp_path / "table.csv", dtype={"n": "Int64"})
    pd.testing.assert_frame_equal(back, table)


def test_plain_text_has_no_quotes_and_times_have_their_offset(tmp_path):
    time = pd.Timestamp("2024-01-01", tz="Europe/Athens")
    write_table(pd.DataFrame({"time": [time], "station": "Mill"}), tmp_path / "table.csv")
    assert (tmp_path / "table.csv").read_text() == "time,station\n2024-01-01T00:00:00+02:00,Mill\n"
