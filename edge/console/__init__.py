"""The control room: a web console for a floor of devices. See docs/console.md."""
