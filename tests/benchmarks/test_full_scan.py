import full_scan


def test_the_hashed_candidates_hold_what_a_full_scan_chooses():
    """Seeded memories of 120 facts, of which the candidates are at most an eighth."""
    counts = full_scan.measure(questions=20, size=120, seed=1)
    chosen, held = (counts[f"first {what}"] + counts[f"later {what}"] for what in ("chosen", "held"))
    assert chosen >= 15
    assert held >= 0.85 * chosen
