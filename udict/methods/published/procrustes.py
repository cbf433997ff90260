"""The orthogonal map W = U Vᵀ, where XᵀY = U Σ Vᵀ."""

from dataclasses import dataclass

from udict.base.settings import setting
from udict.data.pairs import Pairs
from udict.data.vectors import Floats
from udict.methods.base import Job, Recipe, Solution, normalisation
from udict.methods.linear import Moments, rotation
from udict.methods.pivot import Bilingual, check_two


@dataclass(frozen=True)
class Xing(Bilingual):
    """Xing et al. 2015: unit length and an orthogonal map."""

    normalise: Recipe = normalisation("unit")

    def align(self, job: Job, source: str, target: str, pairs: Pairs) -> Floats:
        return rotation(job.spaces[source], job.spaces[target], pairs)


@dataclass(frozen=True)
class Procrustes(Xing):
    """Artetxe et al. 2016: centring and an orthogonal map; Smith et al. 2017 with fewer dimensions."""

    normalise: Recipe = normalisation("unit,centre")
    width: int = setting(0, "the leading columns of U and V to keep; 0 keeps all")

    def check(self, languages: list[str]) -> None:
        super().check(languages)
        if self.width:
            check_two(languages, "Reducing the width keeps directions that are chosen for one pair of languages")
            self.refuse_pivot("With a width, procrustes")

    def fit(self, job: Job) -> Solution:
        if not self.width:
            return super().fit(job)
        (((a, b), pairs),) = job.pairs.items()
        u, _, vt = job.backend.svd(Moments.of(job.spaces[a], job.spaces[b], pairs).cross)
        return Solution({a: u[:, : self.width], b: vt[: self.width].T})
