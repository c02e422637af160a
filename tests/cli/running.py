"""Runs a command in this process."""

import json

from click.testing import CliRunner

from edge.cli import main


def catwalk(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def events(output):
    return [json.loads(line) for line in output.splitlines()]


def with_events(*arguments):
    result = catwalk(*arguments)
    return result, events(result.stdout)
