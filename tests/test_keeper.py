"""A server lives as long as it is used. Python's file server stands in for Prefect and MLflow."""

import os
import socket
import sys
from contextlib import ExitStack, suppress

import httpx
import pytest
from processes import Program, all_gone, free_port, until

from aq_tasks.keeper import HOST, PORT, Server

FILES = [sys.executable, "-m", "http.server", "--bind", HOST, PORT]


def answer(url):
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/address").text


def test_a_server_outlives_the_user_who_started_it_but_not_the_last(tmp_path):
    with ExitStack() as first:
        first.enter_context(Server(tmp_path).used(FILES, os.environ, 0))
        url = Server(tmp_path).url()
        with Server(tmp_path).used(FILES, os.environ, 0):
            first.close()
            assert answer(url) == url
    assert not Server(tmp_path).running


def test_two_folders_that_want_one_port_do_not_share_a_server(tmp_path):
    one, two, port = Server(tmp_path / "one"), Server(tmp_path / "two"), free_port()
    with one.used(FILES, os.environ, port), two.used(FILES, os.environ, port):
        assert one.url() != two.url()
        assert f"http://{HOST}:{port}" in (one.url(), two.url())
        assert [answer(one.url()), answer(two.url())] == [one.url(), two.url()]


def test_a_busy_port_is_left_alone(tmp_path):
    with socket.create_server((HOST, 0)) as busy:
        port = busy.getsockname()[1]
        with Server(tmp_path).used(FILES, os.environ, port):
            assert Server(tmp_path).url() != f"http://{HOST}:{port}"


def test_a_dead_server_comes_back_and_a_killed_user_leaves_none(tmp_path):
    script = (
        "import os, pathlib, sys, time; from aq_tasks.keeper import Server\n"
        "with Server(pathlib.Path(sys.argv[1])).used(sys.argv[2:], os.environ, 0): time.sleep(600)"
    )
    with Program(sys.executable, "-c", script, tmp_path, *FILES) as user:
        user.until((tmp_path / "address").exists)
        url, (_, server) = Server(tmp_path).url(), user.family()
        server.kill()
        assert all_gone([server])
        assert until(lambda: answer(url)) == url
        family = user.family()
        user.process.kill()
        assert all_gone(family)


def test_a_server_that_cannot_start_names_its_log(tmp_path):
    broken = [sys.executable, "-c", "raise SystemExit('no luck')"]
    with pytest.raises(OSError, match=r"server\.log"), Server(tmp_path).used(broken, os.environ, 0):
        Server(tmp_path).url()
    assert "no luck" in (tmp_path / "server.log").read_text()
