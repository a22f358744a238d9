widget-details = Details
widget-working = Working
key-control = Ctrl
key-shift = Shift
key-delete = Del
font-not-installed = The font “{ $name }” is not installed.
font-not-a-font = { $path } is not a TrueType or OpenType font.
font-lacks-letter = “{ $name }” cannot show the interface: it has no “{ $letter }”.
font-replaced = { $cause } The bundled font is used instead.
font-preview = Preview of the font
font-sample =
    The quick brown fox
    0123456789 Il1 O0 (äöüß)
path-file = Choose a file
path-folder = Choose a folder
path-save = Save as
path-label = Full path
path-use = Use this path
path-help = The system’s file dialog did not open. On Linux it needs a desktop portal or zenity.
path-not-full = Type the whole path, from the root or from ~.
path-no-folder = There is no folder at this path.
path-no-file = There is no file at this path.
path-taken = Something of this name is there already. Choose another name.
widget-stray-key = You have left the text. { $keys } presses this.
text-cut = Cut
text-paste = Paste
log-turn-details = Details of the turn
inbox-answer-only = Answer
