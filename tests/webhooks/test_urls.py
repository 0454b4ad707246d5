"""The guard decides from addresses alone; nothing here opens a connection or asks DNS."""

from ipaddress import IPv4Address, ip_address

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from speakscore.errors import SpeakscoreError
from speakscore.webhooks.urls import CallbackRefused, Guard, is_public

NOT_PUBLIC = """
    0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 127.8.8.8 169.254.1.1 172.16.0.1 192.0.0.100 192.0.2.1 192.168.0.1
    198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::127.0.0.1 ::ffff:10.0.0.1 64:ff9b::10.0.0.1
    64:ff9b:1::1 2001::1 2001:db8::1 2002:7f00:1:: fc00::1 fe80::1 fec0::1 ff0e::1
""".split()  # noqa: SIM905
PUBLIC = ["93.184.216.34", "172.32.0.1", "2606:2800:220:1::1", "::ffff:93.184.216.34", "64:ff9b::5db8:d822"]
NAMED = httpx.URL("https://hooks.example/scores")


@pytest.mark.parametrize("address", NOT_PUBLIC)
def test_an_address_that_is_not_public_is_refused_as_a_host_and_behind_a_name(address):
    with pytest.raises(CallbackRefused, match="CALLBACK_ALLOWED_HOSTS"):
        Guard().check(str(NAMED.copy_with(host=address)))
    with pytest.raises(CallbackRefused, match="CALLBACK_ALLOWED_HOSTS") as refusal:
        Guard().permitted(NAMED, [ip_address(address)])
    assert address not in str(refusal.value)


@pytest.mark.parametrize("address", PUBLIC)
def test_of_mixed_addresses_only_the_public_one_is_kept(address):
    assert Guard().permitted(NAMED, [ip_address("127.0.0.1"), ip_address(address)]) == [ip_address(address)]


@pytest.mark.parametrize(
    "host", ["localhost", "LOCALHOST.", "a.localhost", "2130706433", "0x7f.1", "127.1", "127.0.0.1."]
)
def test_other_spellings_of_loopback_are_refused(host):
    with pytest.raises(CallbackRefused, match="not a public address"):
        Guard().check(f"http://{host}/")


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("hooks.example/scores", "must start with"),
        ("ftp://hooks.example/", "must start with"),
        ("https:///scores", "name a host"),
        ("https://two words/", "name a host"),
        ("https://xn--/", "not a URL"),
        ("https://hooks.example:0/", "port 0"),
        ("https://hooks.example:70000/", "port 70000"),
        ("https://hooks.example/a\r\nb", "not a URL"),
        ("https://me:secret@hooks.example/", "password"),
        ("https://hooks.example/" + "a" * 2000, "limit is 2000"),
    ],
)
def test_a_bad_url_is_refused_with_its_cause(url, cause):
    with pytest.raises(CallbackRefused, match=cause):
        Guard().check(url)


@pytest.mark.parametrize(
    ("hosts", "url", "address", "allowed"),
    [
        ("lms.internal", "http://LMS.internal:81/", "10.0.0.5", True),
        ("lms.internal", "http://not.lms.internal/", "10.0.0.5", False),
        ("lms.internal:81", "http://lms.internal:81/", "10.0.0.5", True),
        ("lms.internal:81", "http://lms.internal/", "10.0.0.5", False),
        ("a.internal, 10.0.0.0/24,", "http://lms.internal/", "10.0.0.5", True),
        ("10.0.0.0/24", "http://lms.internal/", "10.0.1.5", False),
        ("127.0.0.1", "http://localhost/", "127.0.0.1", True),
        ("127.0.0.1:81", "http://127.0.0.1:82/", "127.0.0.1", False),
        ("::1", "http://[::1]/", "::1", True),
        ("[::1]:81", "http://[::1]:81/", "::1", True),
    ],
)
def test_the_allow_list_takes_names_ports_and_networks(hosts, url, address, allowed):
    guard, addresses = Guard.allowing(hosts), [ip_address(address)]
    if allowed:
        assert guard.permitted(guard.check(url), addresses) == addresses
    else:
        with pytest.raises(CallbackRefused):
            guard.permitted(httpx.URL(url), addresses)


@pytest.mark.parametrize("entry", ["*", "http://lms.internal", "lms.internal:http", "a b"])
def test_a_bad_entry_of_the_allow_list_is_named(entry):
    with pytest.raises(SpeakscoreError, match="not a host"):
        Guard.allowing(entry)


@settings(derandomize=True, deadline=None)
@given(st.ip_addresses(v=4))
def test_an_ipv4_address_carried_in_ipv6_is_judged_as_itself(address: IPv4Address):
    for carrier in (f"::ffff:{address}", f"64:ff9b::{address}"):
        assert is_public(ip_address(carrier)) == is_public(address)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.sampled_from(["", "http://", "https://[", "http://a."]), st.text(max_size=20))
def test_any_text_is_a_url_with_a_host_or_a_refusal(start, rest):
    try:
        assert Guard().check(start + rest).host
    except CallbackRefused as refusal:
        assert "callback_url" in str(refusal)
