from summlens.store.filtering import Filtering
from summlens.store.labelling import Labelling
from summlens.store.reporting import Reporting
from summlens.store.showing import Showing


class Store(Filtering, Reporting, Labelling, Showing):
    """What a user can do with a store."""
