"""Everything between the device and the outside: broker, cable, outbox and evidence."""
