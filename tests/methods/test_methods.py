"""Each method against its mathematics, written out a second time."""

import numpy as np
import pytest

import udict
from tests import made_up
from udict.base.errors import UdictError
from udict.methods.published import max_margin, rcsls
from udict.operations import losses, unit

NUMPY = udict.get_backend("numpy")
RIVALS = ["mikolov", "cca", "xing", "procrustes", "max-margin", "vecmap", "muse", "rcsls"]
QUICK = {
    "cca": {"keep": 1},
    "thesis": {"epochs": 12, "batch_size": 16},
    "rcsls": {"rate": 1, "steps": 2},
    "muse": {"rounds": 1},
}


def two(noise=0.7, **options):
    return made_up.languages(["eng", "ita"], noise=noise, **options)


def fitted(name, settings=None):
    """The normalised training rows of two languages, and their maps."""
    model = made_up.fit(name, two(), settings)
    rows = (model.normalisers[lang].apply(NUMPY, model.vectors[lang].matrix[:200]).astype(float) for lang in model.maps)
    return (*rows, *(matrix.astype(float) for matrix in model.maps.values()))


def root(matrix):
    values, vectors = np.linalg.eigh(matrix)
    return vectors * np.sqrt(values) @ vectors.T


def finite_differences(loss, matrix, step=1e-6):
    nudges = step * np.eye(matrix.size).reshape(-1, *matrix.shape)
    return np.reshape([(loss(matrix + nudge) - loss(matrix - nudge)) / (2 * step) for nudge in nudges], matrix.shape)


@pytest.mark.parametrize("name", [*RIVALS, "thesis"])
def test_every_method_aligns_on_every_backend(backend, name):
    model = made_up.fit(name, two(noise=0.1, width=[16, 20]), QUICK.get(name), backend=backend)
    assert made_up.p1(model, "eng", "ita") > 0.85


@pytest.mark.parametrize("name", [*sorted(set(RIVALS) - {"vecmap"}), "thesis"])
def test_more_languages_go_through_a_pivot(name):
    vectors = made_up.languages(["eng", "ita", "spa", "fra"], noise=0.05)
    settings = {"epochs": 30, "batch_size": 16} if name == "thesis" else QUICK.get(name)
    model = made_up.fit(name, vectors, settings, links=[("eng", "ita"), ("eng", "spa"), ("spa", "fra")])
    assert made_up.p1(model, "fra", "ita") > 0.7


@pytest.mark.parametrize(("name", "settings"), [("vecmap", {}), ("procrustes", {"width": 8})])
def test_a_method_that_has_no_pivot_says_why(name, settings):
    with pytest.raises(UdictError, match="no third language"):
        made_up.plan(name, made_up.languages(), settings)


def test_mikolov_is_least_squares():
    x, y, first, second = fitted("mikolov")
    np.testing.assert_allclose(first, np.linalg.lstsq(x, y)[0], atol=1e-5)
    np.testing.assert_array_equal(second, np.eye(16))


def test_cca_whitens_and_correlates_direction_by_direction():
    x, y, first, second = fitted("cca", {"keep": 0.5})
    correlations = np.linalg.svd(np.linalg.qr(x)[0].T @ np.linalg.qr(y)[0])[1][:8]
    for left, right, expected in (
        (x @ first, x @ first, 1),
        (y @ second, y @ second, 1),
        (x @ first, y @ second, correlations),
    ):
        np.testing.assert_allclose(left.T @ right, np.eye(8) * expected, atol=1e-4)


def test_multicca_goes_on_into_the_pivots_space():
    vectors = made_up.languages(noise=0.7)
    pair = made_up.fit("cca", {lang: vectors[lang] for lang in ("ita", "eng")}, {"keep": 1}).maps
    multi = made_up.fit("cca", vectors, {"keep": 1, "pivot": "en"}).maps
    np.testing.assert_allclose(multi["ita"], pair["ita"] @ np.linalg.inv(pair["eng"]), atol=1e-4)


@pytest.mark.parametrize(("name", "centred"), [("xing", False), ("procrustes", True)])
def test_orthogonal_maps_are_the_best_rotation(name, centred):
    x, y, first, _ = fitted(name)
    np.testing.assert_allclose(first.T @ first, np.eye(16), atol=1e-5)
    assert np.trace(first.T @ x.T @ y) == pytest.approx(np.linalg.norm(x.T @ y, "nuc"))
    original = unit(np, two()["eng"].matrix)
    np.testing.assert_allclose(x, (original - centred * original.mean(axis=0))[:200], atol=1e-6)


def test_procrustes_keeps_the_leading_directions():
    x, y, first, second = fitted("procrustes", {"width": 5})
    np.testing.assert_allclose(first.T @ x.T @ y @ second, np.diag(np.linalg.svd(x.T @ y)[1][:5]), atol=1e-4)


def test_vecmap_follows_its_four_steps():
    x, y, first, second = fitted("vecmap")
    a, b = root(x.T @ x), root(y.T @ y)
    u, s, vt = np.linalg.svd(np.linalg.solve(a, x.T @ y) @ np.linalg.inv(b))
    left, right = (np.linalg.solve(m, q) * s**0.5 @ q.T @ m @ q for m, q in ((a, u), (b, vt.T)))
    np.testing.assert_allclose(first @ second.T, left @ right.T, atol=1e-4)


def test_muse_refines_on_mutual_csls_matches():
    vectors = two(noise=0.5)
    start, refined = (
        made_up.fit("muse", vectors, {"rounds": n, "words": 300}, rows=range(25)).maps["eng"] for n in (0, 1)
    )
    x, y = (found.matrix.astype(float) for found in vectors.values())
    cosines = unit(np, x @ start) @ unit(np, y).T
    csls = 2 * cosines - np.sort(cosines, 1)[:, -10:].mean(1)[:, None] - np.sort(cosines, 0)[-10:].mean(0)
    forward, backward = csls.argmax(1), csls.argmax(0)
    rows = [row for row in range(300) if forward[row] < 300 and backward[forward[row]] == row]
    u, _, vt = np.linalg.svd(x[rows].T @ y[forward[rows]])
    np.testing.assert_allclose(refined, u @ vt, atol=1e-4)


def test_rcsls_descends_its_loss():
    x, y = (unit(np, found.matrix) for found in two().values())
    start = made_up.fit("xing", two()).maps["eng"].astype(float)

    def loss(matrix):
        scores = x @ matrix @ y.T
        return np.mean(
            np.sort(scores, 1)[:200, -10:].mean(1)
            + np.sort(scores, 0)[-10:, :200].mean(0)
            - 2 * scores.diagonal()[:200]
        )

    value, gradient = rcsls.loss_and_gradient(NUMPY, start, (x[:200], y[:200], x, y), 10)
    assert value == pytest.approx(loss(start), abs=1e-6)
    np.testing.assert_allclose(gradient, finite_differences(loss, start, 1e-8), atol=1e-4)
    np.testing.assert_allclose(fitted("rcsls", {"steps": 0, "rate": 3})[2], start - 3 * gradient, atol=1e-4)


def test_an_intruder_is_near_the_guess_and_far_from_the_answer():
    angles = np.radians([0, 80, 90, 135, 200])
    targets = np.stack([np.cos(angles), np.sin(angles)], axis=1).astype("f")
    assert max_margin.intruders(NUMPY, 5 * targets[2:3], targets[:1], targets, 1) == [[3]]
    model = made_up.fit("max-margin", two(noise=0.1), {"negatives": "random"})
    assert made_up.p1(model, "eng", "ita") > 0.5


def test_the_thesis_takes_language_pairs_in_turn_with_its_defaults():
    plan = made_up.plan("thesis", made_up.languages(), {"epochs": 1}, rows=range(100))
    maps = plan.method.start(plan.job(NUMPY))
    sums = dict.fromkeys(maps, 0.1)
    rows = {lang: unit(np, found.matrix) for lang, found in plan.vectors.items()}
    for batch in (slice(0, 64), slice(64, 100)):
        for a, b in plan.pairs:
            for lang, gradient in zip(
                (a, b), losses.cosine(np, rows[a][batch], rows[b][batch], maps[a], maps[b])[1:], strict=True
            ):
                sums[lang] = sums[lang] + gradient**2
                maps[lang] = maps[lang] - 0.1 * gradient / np.sqrt(sums[lang])
    for lang, matrix in plan.train(NUMPY)[0].maps.items():
        np.testing.assert_allclose(matrix, maps[lang], atol=1e-5)


def test_the_three_svd_modes():
    def trained(**settings):
        return made_up.fit("thesis", two(), settings).maps["eng"]

    unprojected = trained(svd_mode=0, epochs=0)
    assert np.abs(unprojected).max() <= 2 and unprojected.std() == pytest.approx(0.88, abs=0.1)
    u, _, vt = np.linalg.svd(unprojected)
    np.testing.assert_allclose(trained(svd_mode=2, epochs=0), u @ vt, atol=1e-5)
    u, _, vt = np.linalg.svd(trained(epochs=10))
    # One small step after the projection, the map is still near U Vᵀ of what had been learnt.
    assert (
        np.abs(trained(svd_mode=1, svd_every=10, epochs=11) - u @ vt).max()
        < 0.1
        < np.abs(trained(epochs=11) - u @ vt).max()
    )
