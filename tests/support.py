"""Tables and oracles that share no code with the product."""

import secrets
from functools import partial
from io import BytesIO
from itertools import permutations
from math import factorial
from pathlib import Path

import numpy as np
import pandas as pd

from shapley_core import explain, load
from shapley_core.export.run_file import write_run
from shapley_core.intake import make_request
from shapley_core.refit.job import Job
from shapley_core.refit.running import carry_out

ROOT = Path(__file__).parents[1]
PATIENCE = 90  # seconds, for a page; the first run of a clone compiles the kernels
QUICK = {"n_estimators": 20}
BOSTON_THREE = ["% working class", "number of rooms", "NOX concentration"]


def by_permutations(players, value):
    """Shapley values by their definition: the average over every order of arrival."""
    known, totals = {}, dict.fromkeys(players, 0)

    def worth(group):
        if (key := frozenset(group)) not in known:
            known[key] = value(key)
        return known[key]

    for order in permutations(players):
        for at, player in enumerate(order):
            totals[player] = totals[player] + worth(order[: at + 1]) - worth(order[:at])
    return np.array([totals[player] / factorial(len(players)) for player in players])


def numbers(rows=120, columns=4, seed=0):
    """Correlated columns x0, x1, ... and a target y with a three-way interaction."""
    random = np.random.default_rng(seed)
    table = random.normal(size=(rows, columns)) + 0.5 * random.normal(size=(rows, 1))
    target = table @ (3 / np.arange(1, columns + 1)) + table[:, :3].prod(axis=1)
    return pd.DataFrame(table).add_prefix("x").assign(y=target + 0.3 * random.normal(size=rows))


def houses(rows=150, seed=0):
    """Every kind of column, with blanks. `price` is a quantity and `band` has three classes."""
    random = np.random.default_rng(seed)
    district = random.choice(["north", "south", "harbour"], rows)
    area, garden = random.uniform(30, 200, rows).round(1), random.random(rows) < 0.4
    built = pd.Timestamp("1950-01-01") + pd.to_timedelta(random.integers(0, 25_000, rows), "D")
    price = 2_000 * area + 120_000 * (district == "harbour") + 60_000 * garden
    price = (
        (price + 1_500 * (built.year - 1950) + random.normal(0, 15_000, rows)).to_numpy().round()
    )
    table = pd.DataFrame({"area": area, "district": district, "garden": garden, "built": built})
    table.loc[::17, "area"] = np.nan
    table.loc[5::23, "district"] = None
    return table.assign(price=price, band=pd.qcut(price, 3, ["low", "middling", "top"]).astype(str))


def dear_houses():
    """With a long name, and a price whose two classes are named 1 and 2."""
    table = houses().drop(columns="band").assign(**{"minutes on foot to the station": range(150)})
    return table.assign(price=np.where(table["price"] > table["price"].median(), 2, 1))


HOUSE_FEATURES = ["area", "district", "garden", "built"]


# For tests of the models and solvers themselves, which no default should steer.
PLAIN = {"model": "forest", "hold_out_by": None}
explain_plainly = partial(explain, **PLAIN)


def model_of(frame, target, features=None, **settings):
    return Job(make_request(frame, target, features, **PLAIN | settings)).model


def reloaded(result):
    """Also a part of a run, which an earlier release could save and a server still stores."""
    write_run(result, file := BytesIO())
    return load(file)


def store_run(home, result):
    """A finished run in a server's folder, as if from before a restart. Returns its token."""
    folder = home / "runs" / secrets.token_hex(16)
    folder.mkdir(parents=True)
    result.save(folder / "run.zip")
    return folder.name


def previews_of(job, resources):
    """The last one is the run's result."""
    previews = []
    carry_out(job, resources, previews.append)
    return previews


def assert_adds_up(result):
    total = result.base_values + result.values.sum(axis=1)
    scale = np.abs([*result.predictions, result.base_values]).max()
    np.testing.assert_allclose(total, result.predictions, rtol=0, atol=1e-10 * scale)


MODELS = {
    "forest": QUICK,
    "linear": None,
    "boosting": {"max_iter": 3},
    "sklearn-forest": {"n_estimators": 3},
}


def customers(seed=0):
    """20 customers with 4 rows each, whose height and age have nothing to do with their spend."""
    random = np.random.default_rng(seed)
    each = {"height": random.normal(170, 9, 20).round(), "age": random.integers(20, 70, 20)}
    table = pd.DataFrame({"customer": [f"C{n}" for n in range(20)], **each}).loc[np.arange(80) // 4]
    spend = random.normal(100, 30, 20).repeat(4) + random.normal(0, 3, 80)
    return table.assign(visit=random.normal(size=80), spend=spend).reset_index(drop=True)


def policies(rows=120, seed=0):
    """Groups of policies, a few without holders. `cost` multiplies, and `claims` is a count."""
    random = np.random.default_rng(seed)
    age, power = random.integers(20, 70, rows), random.uniform(40, 200, rows).round()
    town = random.choice(["city", "suburb", "village"], rows)
    holders = random.lognormal(5, 1, rows).round() * (np.arange(rows) % 40 != 7)
    risk = np.exp(-0.02 * (age - 45) + 0.5 * (town == "city") + 0.003 * power)
    table = pd.DataFrame({"age": age, "town": town, "power": power, "holders": holders})
    return table.assign(
        share=random.uniform(0.5, 2, rows),
        claims=random.poisson(0.03 * risk * holders),
        cost=(2_000 * risk * random.lognormal(0, 0.1, rows)).round(),
    )


def survey(rows=400, seed=0):
    """Ratings from 1 to 5. Speed and price matter and are rated low; 20 people tick one box."""
    random = np.random.default_rng(seed)
    items = {"speed": (2.6, 1), "staff": (4, 0.9), "price": (3, 0.8), "decor": (2.5, 0.2)}
    items |= {"parking": (4, 0.2), "music": (3.3, 0)}
    table = pd.DataFrame({name: random.normal(mean, 1, rows) for name, (mean, _) in items.items()})
    table = table.round().clip(1, 5)
    table.iloc[:20] = 3.0
    overall = table @ np.array([weight for _, weight in items.values()])
    return table.assign(
        age=random.integers(18, 80, rows), overall=overall + random.normal(size=rows)
    )


def patched(old, patch):
    """What a browser makes of a figure and a patch to it, both as they come out of JSON."""
    if not (isinstance(patch, dict) and isinstance(old, dict | list)):
        return patch
    if isinstance(old, list):
        return [patched(item, patch.get(str(at), {})) for at, item in enumerate(old)]
    merged = old | {key: patched(old.get(key), value) for key, value in patch.items()}
    return {key: value for key, value in merged.items() if value is not None}


def subscribers(rows=600):
    """A yearly plan takes 10 off the risk, and support 4. Without internet, which adds 20, there is
    no support and the bill is low. The first row has internet.
    """
    random = np.random.default_rng(0)
    online = np.append(True, random.random(rows - 1) < 0.7)
    table = pd.DataFrame({"plan": random.choice(["monthly", "yearly"], rows)}).assign(
        internet=np.where(online, "fibre", "none"),
        bill=(np.where(online, 70, 20) + random.uniform(0, 20, rows)).round(2),
        support=np.where(online, random.choice(["yes", "no"], rows), "no internet"),
        colour=random.choice(["red", "green", "blue"], rows),
    )
    risk = 30 + 20 * online - 10 * (table["plan"] == "yearly") - 4 * (table["support"] == "yes")
    return table.assign(risk=risk + random.normal(0, 2, rows))
