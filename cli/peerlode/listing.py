"""How --help lists commands."""

from typing import Any

from typer.core import TyperGroup

SECTIONS = {
    "Papers": "import imports convert harvest refresh harvests export paper",
    "Search": "experts papers venues complete path coauthors stats suggest rising",
    "Reviewers": "affinity reviewers panel assign exclude exclusions",
    "Concepts": "concepts fields wiki",
    "People": "people person doubts merge separate split claim disown rename erase corrections undo resolve",
    "Profiles": "profile enrich enrichments facts edit pages accept reject train-profiles",
    "Topics": "topics train",
    "Running": "serve status cancel keys roster backup restore reindex",
    "The cluster": "migrate run dead-letters",
}


class Listing(TyperGroup):
    """With each summary whole, and at the top level in the sections of the manual."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for heading, names in ({"Commands": " ".join(self.commands)} if ctx.parent else SECTIONS).items():
            with formatter.section(heading):
                formatter.write_dl([(name, self.commands[name].help) for name in names.split()])
