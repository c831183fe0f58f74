"""An article whose first sentences matter, and whose last do not."""

FLOOD = [
    "The river Orla burst its banks on Sunday night and flooded forty homes in the town of Kelby.",
    "The flood also swept away the town's only bridge.",
    "Families from the flooded homes spent the night in a school.",
    "Kelby council has promised £2 million for new flood defences along the river.",
    "Work on the defences will start in spring, the council said.",
    "One baker, Tom Reeve, said that he had been watching television at the time.",
    "His cat, Biscuit, slept through it all on top of a wardrobe.",
    "A jumble sale planned for Saturday will go ahead as usual.",
]
