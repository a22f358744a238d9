cost-bounded = { $turns ->
        [one] Höchstens ein Turn
       *[other] Höchstens { $turns } Turns
    }
cost-pauses = { $turns ->
        [one] Hält nach einem Turn an
       *[other] Hält nach { $turns } Turns an
    }
cost-renewed = Hält nach höchstens { $total } Turns an
cost-repeating = Bis zu { $turns ->
        [one] ein Turn
       *[other] { $turns } Turns
    } je Termin, { $daily } am Tag
cost-bounded-text = Ein Lauf braucht höchstens { $turns ->
        [one] einen weitergegebenen Turn
       *[other] { $turns } weitergegebene Turns
    }.
cost-pauses-text = Der Graph ließe mehr zu, aber ein Lauf hält nach { $turns ->
        [one] einem Turn
       *[other] { $turns } Turns
    } an.
cost-renewed-text = Der Graph begrenzt die Turns nicht. Ein Lauf hält nach { $turns } an, bei jedem Termin eines Zeitplans neu gezählt: spätestens nach { $total }.
cost-repeating-text = Ein Zeitplan wiederholt sich, bis der Lauf gestoppt wird. Jeder Termin braucht höchstens { $turns ->
        [one] einen weitergegebenen Turn
       *[other] { $turns } weitergegebene Turns
    }, ein Tag höchstens { $daily }. Den ganzen Lauf begrenzt nur eine Grenze für Turns.
