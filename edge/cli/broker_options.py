"""The options that name a broker, and who to be there."""

import os
from collections.abc import Callable
from typing import Any

import click
from pydantic import ValidationError

from edge.link.connection import Broker
from edge.link.settings import MqttSettings
from edge.mistakes import mistakes

PASSWORD_VARIABLE = "CATWALK_PASSWORD"
OPTIONS = (
    click.option("--broker", "url", metavar="URL", envvar="CATWALK_BROKER", help="The broker: mqtts://HOST:PORT."),
    click.option("--username", envvar="CATWALK_USERNAME", help=f"The password is asked for, or ${PASSWORD_VARIABLE}."),
    click.option("--ca", metavar="FILE", envvar="CATWALK_CA", help="Who signed the broker's certificate."),
    click.option("--certificate", metavar="FILE", help="Your client certificate."),
    click.option("--key", metavar="FILE", help="Its private key."),
    click.option("--allow-cleartext", is_flag=True, help="Allow mqtt:// to another machine."),
)


def broker_options(function: Callable[..., None]) -> Callable[..., None]:
    """Gives the command the keyword arguments for `to_broker`."""
    for option in reversed(OPTIONS):
        function = option(function)
    return function


def to_broker(client_id: str, **mqtt: Any) -> Broker:
    password = os.environ.get(PASSWORD_VARIABLE) or None
    if mqtt["username"] and not (password or mqtt["certificate"]):
        password = click.prompt("Password", hide_input=True, err=True)
    try:
        settings = MqttSettings(password=password, **mqtt)
    except ValidationError as error:
        problem = mistakes(error, MqttSettings)[0].problem.replace("set mqtt.allow_cleartext", "--allow-cleartext")
        raise click.UsageError(f"The broker: {problem}.") from None
    return Broker.of(settings, client_id)
