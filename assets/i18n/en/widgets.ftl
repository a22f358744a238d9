widget-details = Details
widget-working = Working
key-control = Ctrl
key-shift = Shift
key-delete = Del
font-not-installed = The font “{ $name }” is not installed. The bundled one is used in its place.
font-not-a-font = { $path } is not a TrueType or OpenType font. The bundled one is used in its place.
