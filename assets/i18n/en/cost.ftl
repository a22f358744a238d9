cost-bounded = { $turns ->
        [one] At most one turn
       *[other] At most { $turns } turns
    }
cost-pauses = { $turns ->
        [one] Pauses after one turn
       *[other] Pauses after { $turns } turns
    }
cost-renewed = Pauses after at most { $total } turns
cost-repeating = Up to { $turns ->
        [one] one turn
       *[other] { $turns } turns
    } per firing, { $daily } a day
cost-bounded-text = A run takes at most { $turns ->
        [one] one routed turn
       *[other] { $turns } routed turns
    }.
cost-pauses-text = The graph allows more, but a run pauses after { $turns ->
        [one] one turn
       *[other] { $turns } turns
    }.
cost-renewed-text = The graph does not bound the turns. A run pauses after { $turns }, counted anew at each firing of a Schedule: after { $total } at the latest.
cost-repeating-text = A Schedule repeats until the run is stopped. Each firing takes at most { $turns ->
        [one] one routed turn
       *[other] { $turns } routed turns
    }, and a day at most { $daily }. Only a limit on turns caps the whole run.
