"""What the checkers are asked, and how their answers become a summary's support."""

import pytest

import summlens
from tests.stores import demo_rows, pair, results, scored

CALL = (
    "Agent: Good morning. I can see the order. I will refund the postage today.\n"
    "Customer: Thanks. The lamp arrived cracked. I will send a photo tonight."
)
TOWN = [
    ("The library opened a new wing in March.", "A new wing of the library opened in March."),
    ("The council planted 400 oaks along the canal.", "Four hundred oaks were planted beside the canal."),
    ("Bus fares were frozen for a year.", "Bus fares will stay the same for a year."),
    ("The swimming pool closed for repairs.", "Repairs shut the swimming pool."),
    ("A baker won the county prize for rye bread.", "The county's rye bread prize went to a baker."),
    ("The school hired two music teachers.", "Two music teachers were hired by the school."),
    ("Floods damaged the cricket ground.", "The cricket ground suffered flood damage."),
    ("The museum bought a Roman coin hoard.", "A hoard of Roman coins was bought by the museum."),
    ("Market day moved to Thursday.", "The market is now held on Thursday."),
    ("Volunteers repainted the lighthouse.", "The lighthouse was repainted by volunteers."),
    ("The clinic extended its evening hours.", "The clinic now stays open longer in the evening."),
    ("A cycle lane was built on Mill Road.", "Mill Road got a cycle lane."),
    ("The choir toured Denmark in July.", "In July the choir went on tour in Denmark."),
    ("The cinema sold a record number of tickets.", "Ticket sales at the cinema set a record."),
    ("Otters returned to the river.", "The river has otters again."),
]
REPORT, TRUE = " ".join(source for source, _ in TOWN), [claim for _, claim in TOWN]
INVENTED = "The mayor was arrested for taking bribes from a casino."

SUPPORTED = {
    "own speaker": pair(CALL, "The agent will refund the postage, and the customer will send a photo."),
    "table": pair("| Port | Ships |\n|---|---|\n| Cork | 41 |\n| Brest | 17 |", "Brest had 17 ships."),
    "number in words": pair("The march drew 250,000 people.", "The march drew a quarter of a million people."),
    "clock": pair("The gates shut at 21:00.", "The gates shut at 9 p.m."),
    "hedge kept": pair("The pipe may have leaked for weeks.", "The pipe might have been leaking for weeks."),
    "attribution kept": pair("The driver allegedly ignored a light.", "The driver is accused of ignoring a light."),
    "capitals": pair("The council shut the old bridge on Friday.", "THE OLD BRIDGE WAS SHUT."),
    "pronoun in place": pair(
        "Rain fell. Ida Brandt coaches the team. She was born in Kiel.",
        "Ida Brandt is the coach. She was born in Kiel.",
    ),
    "dressed": pair(
        REPORT, f"<think>Keep it to 20 words.</think>\n## Summary\n\n- **Nature:** {TRUE[-1]} [2]\n\nHope this helps!"
    ),
    **{f"{n} true": pair(REPORT, " ".join(TRUE[:n])) for n in (2, 8, 15)},
}
FLAGGED = {
    "other speaker": pair(CALL, "The customer will refund the postage."),
    "speaker on a line": pair("Ravi:\nI will wash the car.\n\nTess:\nI will cook.", "Tess will wash the car."),
    "other row": pair("| Port | Ships |\n|---|---|\n| Cork | 41 |\n| Brest | 17 |", "Brest had 41 ships."),
    "unit": pair("The tank holds 60 litres.", "The tank holds 60 gallons."),
    "hedge dropped": pair("The pipe may have poisoned the well.", "The pipe poisoned the well."),
    "attribution dropped": pair("The driver allegedly ignored a red light.", "The driver ignored a red light."),
    "denied": pair("Fact or myth? Bats are blind. That is false. Bats see well.", "Bats are blind."),
    "pronoun moved": pair(
        "Ida Brandt coaches the team. The captain, Sofia Marin, fell on Sunday. She broke her wrist.",
        "Ida Brandt coaches the team. She broke her wrist.",
    ),
    "name in a heading": pair(REPORT, f"## Governor Zielinski\n\n{TRUE[0]}"),
    "second clause": pair(REPORT, f"The council planted 400 oaks along the canal; {INVENTED.lower()}"),
    **{f"invented at {at}": pair(REPORT, " ".join([*TRUE[:at], INVENTED, *TRUE[at:]])) for at in (0, 7, 15)},
}
CASES = SUPPORTED | FLAGGED


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    return dict(zip(CASES, results(scored(tmp_path_factory.mktemp("cases"), CASES.values())), strict=True))


@pytest.mark.parametrize("name", CASES)
def test_a_case_falls_on_its_side_of_the_line(case, name):
    assert (case[name].scores.semantic >= 0.5) == (name in SUPPORTED)


def test_only_the_invented_claim_is_flagged(case):
    assert case["invented at 7"].verdicts == ["supported"] * 7 + ["absent"] + ["supported"] * 8
    assert case["second clause"].verdicts == ["supported", "absent"]


def test_length_alone_moves_little(case):
    assert case["15 true"].scores.semantic == pytest.approx(case["8 true"].scores.semantic, abs=0.1)


def test_another_unit_is_a_contradiction(case):
    assert case["unit"].verdicts == ["contradicted"]


def test_every_flagged_claim_marks_a_word(demo):
    summaries = [own for row in range(demo.manifest.examples) for own in demo.example(row)["summaries"]]
    flagged = [(claim, own["words"]) for own in summaries for claim in own["claims"] or [] if claim["support"] < 0.5]
    assert len(flagged) > 30
    for claim, words in flagged:
        assert min(word["support"] for word in words if claim["start"] <= word["start"] < claim["end"]) < 0.5


def test_default_asks_the_second_checker_about_the_claims_in_doubt(score):
    rows = [pair(row["document"], row["summary:reference"]) for row in demo_rows()]
    alone = summlens.Scorer("fast").score_many(*zip(*((r["document"], r["summary:model"]) for r in rows), strict=True))
    nearness = {i: abs(own.semantic - 0.5) for i, own in enumerate(alone) if len(own.claims) == 1}
    by_doubt = sorted(nearness, key=nearness.get)
    rows = [rows[i] for i in by_doubt[:4] + by_doubt[-4:]]
    stores = [score(rows, preset=name) for name in ("fast", "default", "thorough")]
    assert len({store.manifest.signature_line for store in stores}) == 3
    fast, default, thorough = (store.scores().query("summary_sentences == 1").semantic for store in stores)
    assert ((default == fast) | (default == thorough)).all()
    assert (default != fast).any() and (default != thorough).any()
