from memconsole.core.notes import ScopeKey
from tests.helpers import propose, rewrite, write

KILN = ["The kiln is fired on Mondays.", "The kiln is fired by Oda."]


def offered(call):
    return [cluster["texts"] for cluster in call("GET", "/clusters").json()["items"]]


def test_a_cluster_has_no_memory_of_another_scope_and_none_that_is_pinned_or_keyed(space, call):
    write(space, *KILN)
    write(space, "The kiln is fired in the morning.", scope=ScopeKey(user="ines"))
    write(space, "The kiln is fired with wood.", pinned=True)
    write(space, "The kiln is fired to 1,240 °C.", key="heat")
    assert offered(call) == [KILN]


def test_a_kept_cluster_is_offered_again_only_once_it_has_grown(space, call):
    ids = [str(memory.id) for memory in write(space, *KILN)]
    assert call("POST", "/clusters/keep", {"memory_ids": ids}).status_code == 200 and offered(call) == []
    write(space, "The kiln is fired with wood.")
    assert offered(call) == [[*KILN, "The kiln is fired with wood."]]


def test_a_cluster_that_an_agent_fails_at_three_times_is_not_offered_again(space, call):
    memories = write(space, *KILN)
    for tries in range(3):
        assert offered(call) == [KILN], tries
        propose(space, rewrite(memories, KILN[0]))
    assert offered(call) == []


def test_notes_that_share_only_their_file_s_title_are_in_different_clusters(space, call):
    title = "# Notes of the Harbour Street pottery studio, kept by its office assistant"
    kiln = [f"{title} › Kiln\n{text}" for text in ("Fired on Mondays.", "Reaches 1,240 °C.")]
    van = [f"{title} › Van\n{text}" for text in ("Serviced in May.", "Parked behind the bakery.")]
    write(space, kiln[0], van[0], kiln[1], van[1])
    assert sorted(offered(call)) == [kiln, van]
