"""`example-service`: the clinic and the shop that the examples of those names talk to."""

import click


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8900, show_default=True)
def example_service(port: int) -> None:
    """Run a made-up clinic and shop for the examples. They forget everything when stopped."""
    import uvicorn

    from cli.example_service.app import create_app

    uvicorn.run(create_app(), host="127.0.0.1", port=port)
