"""`pytest --worlds`. Every pytest run on the machine imports this, so it only declares the option."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("qldsl").addoption(
        "--worlds", action="store_true", help="Test .world files, and the worlds in Markdown and reST files."
    )
    parser.addini("worlds_roots", "More folders that worlds may read from, beside the current one.", type="paths")
    parser.addini("worlds_budget", "Multiplies the work that one fence may take.", default="1")


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("worlds"):
        from qldsl.embed.pytest_items import Collector

        config.pluginmanager.register(Collector(config), "qldsl-worlds")
