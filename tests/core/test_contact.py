import pytest

from peerlode_core.contact import separate


@pytest.mark.parametrize(
    ("printed", "place", "addresses"),
    [
        (
            "Reef Lab, Tarnmouth. Electronic address: A.Voss@tarn.example.",
            "Reef Lab, Tarnmouth",
            ["a.voss@tarn.example"],
        ),
        ("Reef Lab (e-mail: av@tarn.example); Kelp Centre", "Reef Lab; Kelp Centre", ["av@tarn.example"]),
        ("Reef Lab. {av, zb}@tarn.example", "Reef Lab", ["av@tarn.example", "zb@tarn.example"]),
        ("Reef Lab; Tel.: +44 1632 960001; Fax: 01632 960002", "Reef Lab", []),
        ("Reef Lab, Tarnmouth 100084, Orvia.", "Reef Lab, Tarnmouth 100084, Orvia.", []),
    ],
)
def test_contact_details_leave_the_affiliation(printed, place, addresses):
    assert separate(printed) == (place, addresses)
