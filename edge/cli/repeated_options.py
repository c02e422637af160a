"""Refuses an option that is given twice, of which click would silently take the last."""

from collections import Counter

import click


def refuse_repeats(command: click.Command, arguments: list[str], parent: click.Context) -> None:
    # Any other mistake is left for the real parse to explain.
    ctx = click.Context(command, parent, command.name, resilient_parsing=True, **command.context_settings)
    _, rest, given = command.make_parser(ctx).parse_args(list(arguments))
    for option, count in Counter(given).items():
        if count > 1 and isinstance(option, click.Option) and not (option.multiple or option.is_flag):
            raise click.UsageError(f"{option.opts[0]} is given {count} times, but takes one value.", ctx)
    if isinstance(command, click.Group) and rest and (inner := command.get_command(ctx, rest[0])):
        refuse_repeats(inner, rest[1:], ctx)
