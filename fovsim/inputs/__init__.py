"""Reading what users hand over (images, YAML files, names of plug-ins), and writing what they get back."""
