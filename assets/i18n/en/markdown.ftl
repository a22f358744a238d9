markdown-copied = Copied
markdown-copy-code = Copy code
markdown-link-opens = Click to open it in the browser
markdown-link-copies = Click to copy it

work-failed = failed
work-declined = declined
work-exit-code = exit code { $code }
work-output = Output
work-show-all = { $lines ->
        [one] Show the whole line
       *[other] Show all { $lines } lines
    }
work-no-diff = No text was changed.
