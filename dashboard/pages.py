"""The pages, in the order of the navigation. The first is the one that opens."""

from summlens.dashboard.curate.layout import curate_page
from summlens.dashboard.explore.layout import explore_page
from summlens.dashboard.overview.layout import overview_page
from summlens.dashboard.parts import Page
from summlens.dashboard.systems.layout import systems_page
from summlens.dashboard.trial.layout import trial_page
from summlens.pipeline.store.reader import StoreReader


def pages(store: StoreReader, models: list[str]) -> list[Page]:
    return [
        explore_page(),
        overview_page(),
        systems_page(store),
        curate_page(store),
        trial_page(models),
    ]
