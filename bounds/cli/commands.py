"""The list of commands. Only the module of the one that is run gets imported."""

from importlib import import_module

import click

_HOMES = {
    "check": "deciding:check",
    "try": "trying:try_formula",
    "audit": "deciding:audit",
    "scan": "deciding:scan",
    "eval": "definitions:evaluate",
    "latex": "definitions:latex",
    "verify": "verifying:verify",
    "coq": "deciding:coq",
    "simulate": "simulating:simulate",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_HOMES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _HOMES:
            from symbolic.errors import did_you_mean

            ctx.fail(f"expected a command, but found `{cmd_name}`{did_you_mean(cmd_name, _HOMES)}")
        module, name = _HOMES[cmd_name].split(":")
        command: click.Command = getattr(import_module(f"bounds.cli.{module}"), name)
        command.short_help = command.get_short_help_str(limit=200)  # The list wraps a sentence, and does not cut it.
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["--help"], "max_content_width": 120})
@click.version_option(package_name="bounds-audit", message="bounds %(version)s")
def app() -> None:
    """Prove an inequality with a checked certificate, or refute it with an exact counterexample."""
