"""The rows of the segmentation paper's tables, with its published figures."""

from l1seg.studies.paper_work import Variant

WORDS = Variant("BayesSeg")
COMP = Variant("L1SEG-COMP", "claws2", 3, "keep")
ASYMP = Variant("L1SEG-ASYMP", "claws2", 3, "keep", "pairs")
# Each with the paper's Pk and WindowDiff on TOEFL11, where it has the row.
TOPIC_ROWS = {Variant("TOPICSEG"): (0.203, 0.205), Variant("TOPICSEG", "penn"): (0.444, 0.480)}
L1_ROWS = {
    WORDS: None,
    Variant("L1SEG", "penn", 1): (0.466, 0.489),
    Variant("L1SEG", "penn", 2): (0.466, 0.487),
    Variant("L1SEG", "penn", 3): (0.480, 0.489),
    Variant("L1SEG-COMP", "penn", 2, "keep"): (0.476, 0.490),
    Variant("L1SEG-COMP", "penn", 3, "keep"): (0.393, 0.398),
    Variant("L1SEG-COMP", "claws2", 2, "keep"): (0.387, 0.400),
    COMP: (0.370, 0.373),
    COMP._replace(overlap="resolve"): None,
    ASYMP: (0.321, None),
    ASYMP._replace(overlap="resolve"): None,
    ASYMP._replace(grid="fine"): (0.316, 0.318),
}
TABLE_2 = {WORDS: None, COMP: (0.358, 0.360), ASYMP: (0.266, 0.271)}
TABLE_3 = {
    (COMP.model, "dev"): (0.365, 0.369),
    (ASYMP.model, "dev"): (0.299, 0.312),
    (COMP.model, "test"): (0.376, 0.381),
    (ASYMP.model, "test"): (0.314, 0.319),
}
