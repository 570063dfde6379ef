"""What managers say of the sightings that wait for them."""

from facevote_console.changes.kind import Kind

SIGHTING_APPROVED = Kind("sighting-approved", "let a door learn a visit of {person}")
SIGHTING_REJECTED = Kind("sighting-rejected", "kept a door from learning a visit as {person}")
