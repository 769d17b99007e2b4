import numpy as np
import pytest

from bounds.quadratic import explore_then_commit, predict

THETA = np.array([[0.6, 0.1], [0.5, -0.3], [0.2, 0.4]])


@pytest.mark.parametrize(("T", "m", "pulls"), [(10**18, 40, 40), (25, 10**18, 25)])
def test_it_pulls_in_the_cube_and_commits_to_the_best_action(T, m, pulls):
    played = []

    def pull(x):
        played.append(x.copy())
        x[:] = 0  # This must not reach the fit.
        return predict(THETA, played[-1])

    action = explore_then_commit(pull, 3, T, m, 1.0, 0)
    assert len(played) == pulls
    assert np.abs(played).max() <= 3**-0.5
    assert abs(action @ np.linalg.svd(THETA)[0][:, 0]) == pytest.approx(1)


def test_the_seed_fixes_the_action_whether_or_not_pulls_are_batched():
    def play(rng, **options):
        return explore_then_commit(lambda x: predict(THETA, x) + np.sin(99 * x[..., 0]), 3, 1e6, 50, 1, rng, **options)

    assert play(1) == pytest.approx(play(np.random.default_rng(1), batched=True))
    assert play(1) != pytest.approx(play(2))
