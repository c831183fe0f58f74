"""A file's first rows, with a menu for each column's role."""

from collections.abc import Mapping

import dash_bootstrap_components as dbc
from dash import html
from dash.development.base_component import Component

from summlens.dashboard.start.plan import Roles
from summlens.pipeline.formats.reading.preview import Preview

OTHER = "other"
_TITLES = {
    "document": "Source",
    "summary": "Summary",
    "reference": "Reference",
    "document summary": "Chat (both)",
    "system_column": "System's name",
    "id": "Id",
    OTHER: "Other",
}
_SEVERAL = ("summary", "reference")


def role_of(column: str, roles: Roles) -> str:
    has = [role for role, named in roles if column in (named if role in _SEVERAL else [named])]
    return " ".join(has) if " ".join(has) in _TITLES else next(iter(has), OTHER)


def chosen_roles(menus: Mapping[str, str], before: Roles) -> Roles:
    """Where only one column can have a role, the one that has just been given it wins."""
    ordered = sorted(menus, key=lambda column: menus[column] != role_of(column, before))
    named = {role: [column for column in ordered if role in menus[column].split()] for role in Roles.model_fields}
    return Roles.model_validate({role: own if role in _SEVERAL else own[-1] for role, own in named.items() if own})


def table(preview: Preview, roles: Roles, *, is_fixed: bool) -> Component:
    """A line for each column, so that every menu is in view however many there are."""
    head = [html.Th("Column"), html.Th("Role"), *(html.Th(f"Row {i + 1}") for i in range(len(preview.rows)))]
    options = [{"value": value, "label": label} for value, label in _TITLES.items()]
    lines = []
    for column in preview.columns:
        role = role_of(column, roles)
        menu = dbc.Select(options, role, id={"role": column}, disabled=is_fixed)
        cells = [
            html.Th(html.Bdi(column), scope="row"),
            html.Td(html.Label([html.Span(f"Role of {column}", className="visually-hidden"), menu])),
            *(html.Td(html.Div(row[column] or "", dir="auto")) for row in preview.rows),
        ]
        lines.append(html.Tr(cells, className="unused" if role == OTHER else ""))
    return html.Table([html.Thead(html.Tr(head)), html.Tbody(lines)], id="columns")
