"""The Curate page's long work: scoring mended summaries, and exports."""

from flask import Blueprint, Response, request

from summlens.dashboard.curate.downloads import PARTS, download
from summlens.dashboard.curate.mending import to_score
from summlens.dashboard.view import View, view_of
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.basics.shapes import Json
from summlens.pipeline.curate.export import ENDINGS
from summlens.pipeline.curate.rescoring import rescorer_of

_BATCH = 48  # a few seconds' work. It goes on only while a page asks for more.


def curate_routes(queries: Queries) -> Blueprint:
    api = Blueprint("curate", __name__)

    def view() -> View:
        state = request.get_json()
        return view_of((state if isinstance(state, dict) else {}) | {"section": "curate"}, queries)

    @api.post("/mend")
    def mend() -> Json:
        drafts, rescorer = to_score(view(), queries), rescorer_of(queries.store)
        drafts = [draft for draft in drafts if draft not in rescorer.known]
        rescorer.score(queries.store, drafts[:_BATCH])
        return {"left": len(drafts[_BATCH:])}

    @api.post(f"/export/<any({', '.join(PARTS)}):part>/<any({', '.join(ENDINGS)}):ending>")
    def export(part: str, ending: str) -> Response:
        return download(view(), queries, part, ending)

    return api
