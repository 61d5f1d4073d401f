"""What a tab is on the server: constants for its scripts, and calls that keep nothing between them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from pydantic import ConfigDict, validate_call
from pydantic.alias_generators import to_camel

from dar_core.knowledge.matrix import KnowledgeMatrix
from dar_core.maps.packing import Json
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import Vocabulary
from dar_core.methods import Method
from dar_core.navigation.policies import CONTROLS, POLICIES, make_policy
from dar_core.navigation.situation import GoalPolicy
from dar_core.reasoning.reasoner import Reasoner
from dar_core.reasoning.settings import Settings
from dar_core.ui.hosting import Hosting
from dar_core.ui.jobs import Job
from dar_core.ui.messages import unpack_sheet
from dar_core.ui.worker import QueuedReasoner
from dar_core.worlds.habitat.episodes import HabitatEpisode
from dar_core.worlds.habitat.process import HabitatSetup
from dar_core.worlds.world import World

Call = Callable[..., Json | Iterator[Json]]
Handler = TypeVar("Handler", bound=Call)

_SHEET_CELL_BYTES = 15


def call(method: Handler) -> Handler:
    """Let the page call this method. It takes a `Job` and the request's fields, and returns or yields messages."""
    checked = validate_call(config=ConfigDict(arbitrary_types_allowed=True, alias_generator=to_camel))(method)
    vars(checked)["is_call"] = True
    return checked


@dataclass(frozen=True)
class Services:
    """What the app was started with."""

    reasoner: Reasoner
    hosting: Hosting = field(default_factory=Hosting)
    habitat: HabitatSetup = field(default_factory=HabitatSetup)
    episodes: list[HabitatEpisode] = field(default_factory=list)
    methods: Sequence[Method] = ()  # the user's own

    def __post_init__(self) -> None:
        if self.hosting.public:
            self.reasoner.adviser = None  # strangers' words go to no language model

    @cached_property
    def own(self) -> dict[str, Method]:
        """The user's methods, by names that give away no path."""
        own: dict[str, Method] = {}
        for number, method in enumerate(self.methods, 1):
            own[f"{method.title} {number}" if method.title in own | POLICIES else method.title] = method
        return own

    @property
    def policies(self) -> dict[str, str]:
        """Titles by name, with the controls last."""
        titles = POLICIES | {name: f"Yours: {name}" for name in self.own}
        return dict(sorted(titles.items(), key=lambda item: item[0] in CONTROLS))

    def policy(self, name: str, world: World, reasoner: Reasoner, seed: int, watched: bool = False) -> GoalPolicy:
        if name not in self.policies:
            self.hosting.refuse("A policy with settings of its own")
        name = self.own[name].name if name in self.own else name
        return make_policy(name, world, lambda: reasoner, seed, watched, {each.name: each for each in self.methods})

    def settings(self, fields: Json) -> Settings:
        """The page's settings. It marks the control of a field that cannot act, and that field is at rest here."""
        return self.reasoner.effective(Settings().changed(fields))

    @property
    def vocabulary(self) -> Vocabulary:
        return self.reasoner.vocabulary

    def sheet(self, job: Job, packed: Json) -> tuple[SemanticMap, SemanticMap | None]:
        seen, truth = unpack_sheet(packed, self.vocabulary)
        job.hold(max(each.labels.size for each in (seen, truth) if each) * _SHEET_CELL_BYTES / 2**20)
        return self.hosting.check_map(seen), truth and self.hosting.check_map(truth)

    def matrix(self, fields: Json) -> KnowledgeMatrix:
        return KnowledgeMatrix.from_fields(fields, "the matrix").in_terms_of(self.vocabulary)

    def reasoner_for(self, job: Job, matrix: Json | None = None) -> QueuedReasoner:
        return QueuedReasoner(self.reasoner.knowing(self.matrix(matrix)) if matrix else self.reasoner, job)


class Tab:
    """Its folder is `name`, and holds `tab.html`, `tab.css` and `tab.js`."""

    name: str

    def __init__(self, services: Services) -> None:
        self.services, self.vocabulary = services, services.vocabulary

    def constants(self) -> Json:
        raise NotImplementedError

    def calls(self) -> dict[str, Any]:
        methods = (name for name, each in vars(type(self)).items() if hasattr(each, "is_call"))
        return {f"{self.name}/{name}": getattr(self, name) for name in methods}
