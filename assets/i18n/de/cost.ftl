cost-bounded = { $turns ->
        [one] Höchstens ein Turn
       *[other] Höchstens { $turns } Turns
    }
cost-pauses = { $turns ->
        [one] Pause nach einem Turn
       *[other] Pause nach { $turns } Turns
    }
cost-renewed = Pause nach höchstens { $total } Turns
cost-repeating = Bis zu { $turns ->
        [one] ein Turn
       *[other] { $turns } Turns
    } je Termin, { $daily } am Tag
cost-bounded-text = Ein Lauf braucht höchstens { $turns ->
        [one] einen Turn
       *[other] { $turns } Turns
    }.
cost-pauses-text = Der Workflow ließe mehr zu, aber ein Lauf pausiert nach { $turns ->
        [one] einem Turn
       *[other] { $turns } Turns
    }.
cost-renewed-text = Der Workflow begrenzt die Turns nicht. Ein Lauf pausiert nach { $turns }, bei jedem Termin eines Zeitplans neu gezählt: spätestens nach { $total }.
cost-repeating-text = Ein Zeitplan wiederholt sich, bis der Lauf gestoppt wird. Jeder Termin braucht höchstens { $turns ->
        [one] einen Turn
       *[other] { $turns } Turns
    }, ein Tag höchstens { $daily }. Den ganzen Lauf begrenzt nur eine Grenze für Turns.
