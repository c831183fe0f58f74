from summlens.store.filtering import Filtering
from summlens.store.growing import Growing
from summlens.store.judging import Judging
from summlens.store.labelling import Labelling
from summlens.store.reporting import Reporting
from summlens.store.showing import Showing


class Store(Growing, Filtering, Reporting, Labelling, Judging, Showing):
    """What a user can do with a store."""
