"""One backend for each kind of checkpoint. A backend turns encoded passages into an Assessment."""
