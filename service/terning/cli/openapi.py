"""`terning openapi`."""

import json

import click
import yaml

from terning.api.openapi import describe_api


class _Dumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        """Text of several lines, such as a receipt, is written as those lines."""
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


@click.command()
def openapi() -> None:
    """Print the API's OpenAPI 3.1 description as YAML."""
    # By way of JSON, so that parts used twice are written out, not turned into YAML anchors.
    plain = json.loads(json.dumps(describe_api()))
    click.echo(yaml.dump(plain, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=110), nl=False)
