"""The commands that show what exists already: models and plot."""

import json
import tomllib
from pathlib import Path

import click

import evobrain as eb
from evobrain import catalogue
from evobrain.cli import options
from evobrain.errors import unknown


@click.command()
@click.argument("name", required=False)
@options.as_json
def models(name: str | None, as_json: bool) -> None:
    """List the catalogue, or print the model NAME to start your own from."""
    texts = {model: path.read_text(encoding="utf-8") for model, path in catalogue.paths().items()}
    if name is not None:
        if name.lower() not in texts:
            raise unknown("model", name, texts)
        text = texts[name.lower()]
        click.echo(json.dumps(tomllib.loads(text)) if as_json else text.rstrip())
        return
    listed = eb.models().to_dataframe().rename_axis("name").reset_index().to_dict("records")
    if as_json:
        click.echo(json.dumps({"models": listed}))
        return
    formatter = click.HelpFormatter(max_width=100)
    formatter.write_dl(
        [(model["name"], f"{model['description']} Source: {model['source']}") for model in listed]
    )
    click.echo(formatter.getvalue(), nl=False)


@click.command()
@click.argument("result", type=click.Path(path_type=Path))
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    help="A .png, .svg or .pdf file, or a folder.  [default: beside the result]",
)
@click.option("--causation", is_flag=True, help="Draw the flow of causation in its world instead.")
@options.as_json
def plot(result: Path, out: Path | None, causation: bool, as_json: bool) -> None:
    """Redraw the figure of a saved RESULT, a file or a folder."""
    from evobrain.results.folders import FIGURE_NAME
    from evobrain.results.saving import RESULT_NAME
    from evobrain.results.style import save_figure

    if out is None:
        out = (
            result
            if result.is_dir()
            else result.parent
            if result.name == RESULT_NAME
            else result.with_suffix(".png")
        )
    path = out / ("causation.png" if causation else FIGURE_NAME) if out.is_dir() or not out.suffix else out
    if causation:
        save_figure(eb.panel("causation", eb.load_result(result)).figure, path)  # type: ignore[arg-type]
    else:
        eb.plot(result, path)
    click.echo(json.dumps({"figure": str(path)}) if as_json else f"Drew {path}")
