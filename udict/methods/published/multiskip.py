"""multiSkip (Ammar et al. 2016). It learns the vectors themselves, in one space, so its maps are the identity."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from udict.base.progress import Reporter
from udict.base.settings import setting
from udict.data.vectors import Vectors
from udict.methods.base import Job, Method, Solution
from udict.parallel.library import Library


@dataclass(frozen=True)
class Multiskip(Method):
    """Ammar et al. 2016: skip-gram with contexts across aligned sentences. It needs texts, and no vectors."""

    needs_pairs: ClassVar[bool] = False

    width: int = setting(0, "of the vectors; 0 suits the texts' size")
    epochs: int = setting(0, "passes over the texts; 0 suits their size")
    window: int = setting(5, "words on either side that are a word's context")

    def own_vectors(
        self, texts: Library, languages: Sequence[str], seed: int, reporter: Reporter
    ) -> dict[str, Vectors]:
        from udict.parallel.crossing import learn_together

        chosen = {"width": self.width, "epochs": self.epochs, "window": self.window}
        return learn_together(
            texts, languages, {name: value for name, value in chosen.items() if value}, seed, reporter
        )

    def fit(self, job: Job) -> Solution:
        return Solution({lang: np.eye(space.width, dtype=np.float32) for lang, space in job.spaces.items()})
