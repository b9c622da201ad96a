import os
import platform
import resource

import click

from benchmarks import distance, games, library, load, scale, verifying

PARTS = {
    "library": library.run,
    "load": load.run,
    "games": games.run,
    "distance": distance.run,
    "verify": verifying.run,
    "ceiling": scale.ceiling,
    "scale": scale.run,
    "erasure": scale.erasure,
}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(parts):
    """Run the named parts, or all of them."""
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 8192), most_files))
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    for name in parts or PARTS:
        print(f"\n{name}")
        PARTS[name]()


main()
