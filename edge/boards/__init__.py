"""The machine under the appliance: which board it is, its sensors, and systemd."""
