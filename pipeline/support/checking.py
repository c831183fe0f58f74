"""Asks the checkers about claims: the first about all, and the second about those that are still in doubt."""

from collections.abc import Sequence

from summlens.pipeline.models.checker import Checker, Pair
from summlens.pipeline.support.calibration import Calibration
from summlens.pipeline.support.claims import Claim
from summlens.pipeline.support.evidence import Source
from summlens.pipeline.support.signals import Signals
from summlens.pipeline.support.verdicts import Support, judge

_ROOM, _ROOM_A_TOKEN, _MAX_ROOM = 45, 3, 260  # tokens of evidence: a fixed part, and so many for each of the claim's


def check(
    summaries: Sequence[tuple[Source, Signals]], checkers: Sequence[Checker], calibration: Calibration, doubt: float
) -> list[Support]:
    signals = [own for _, own in summaries]
    questions = [{i: pair_for(own.claims[i], source) for i in own.checked} for source, own in summaries]
    for turn, checker in enumerate(checkers):
        pairs = [
            {i: own[i] for i in s.in_doubt(doubt)} if turn else own for s, own in zip(signals, questions, strict=True)
        ]
        distinct = list(dict.fromkeys(one for own in pairs for one in own.values()))
        answers = dict(zip(distinct, checker(distinct), strict=True))
        signals = [
            s.with_opinion({i: answers[one] for i, one in own.items()}) for s, own in zip(signals, pairs, strict=True)
        ]
    return [judge(own, calibration) for own in signals]


def pair_for(claim: Claim, source: Source) -> Pair:
    room = min(_MAX_ROOM, _ROOM + _ROOM_A_TOKEN * len(claim.wording.starts))
    return source.passage(claim.evidence, claim.stems, room), claim.wording.text
