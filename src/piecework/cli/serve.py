"""The `serve` command."""

import click

from piecework.cli.exits import Exit
from piecework.cli.terminal import show


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8642, show_default=True, metavar="N")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option("--lan", is_flag=True, help="Let a phone on your network in, by a QR code with a secret.")
def serve(port: int, no_browser: bool, lan: bool) -> Exit:
    """Open a web page for jigsaws, sudokus and cuts."""
    import webbrowser

    import segno

    from piecework.core.home import data_folder
    from piecework.web.server import Server

    server = Server(data_folder(), port, lan=lan)
    show(f"piecework is at {server.address}", f"Your puzzles are kept in {data_folder()}. Ctrl-C stops it.")
    for address in server.lan_addresses[:1]:
        show("", "Scan this with a phone on the same network. Whoever has it can see and delete your puzzles.")
        segno.make(address, error="L").terminal(compact=True)
        show(*server.lan_addresses)
    server.run(on_start=lambda: no_browser or webbrowser.open(server.address))
    return Exit.DONE
