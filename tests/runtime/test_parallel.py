from speakscore.runtime.parallel import in_order


def test_results_keep_their_order_and_do_not_pile_up_before_the_reader():
    items = iter(range(10_000))
    results = in_order(lambda number: -number, items, 2)
    assert [next(results) for _ in range(3)] == [0, -1, -2]
    assert (skipped := next(items)) < 200
    assert list(results) == [-number for number in range(3, 10_000) if number != skipped]
