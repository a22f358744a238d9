# What the simulated agents say.

simulated-tests-pass = All { $tests } tests pass.
simulated-review-intent = I'll run the tests, then try the inputs that they leave out.
simulated-review-checked = I ran the { $tests } tests and read the change.
simulated-work-package =
    ### Work package { $number }

    - **Goal:** customers can redeem a discount code.
    - **Current state:** `cart.py` only adds up the items.
    - **Change:** add `total(items, code)`.
    - **Accepted when:** known, unknown and oddly typed codes each have a test.
simulated-codes-intent = I'll look at how the cart adds up its items, then add the discount codes.
simulated-codes-summary =
    The cart now takes a **discount code**.

    - `total(items, code)` takes the code's percentage off the subtotal.
    - The codes are in one table, `CODES`.

    ```python
    >>> total(cart, "WELCOME10")
    Decimal('45.00')
    ```
simulated-fixes-intent = Both findings are right. I'll normalise the code and give unknown ones a proper error.
simulated-fixes-summary =
    Both findings are fixed.

    | Input | Before | Now |
    |---|---|---|
    | `" welcome10 "` | `KeyError` | 10% off |
    | `"NOPE"` | `KeyError` | `UnknownCode` |
simulated-rounding-intent = I'll round once, at the very end, so that no error adds up.
simulated-rounding-summary =
    Totals are now **rounded to the cent**, half up, in one place.

    ```python
    >>> total([Item(price=Decimal("19.99"), count=1)], "SUMMER25")
    Decimal('14.99')
    ```
simulated-two-findings =
    The structure is good, but two inputs that customers will type break it:

    1. **Letter case and spaces.** `" welcome10 "` is not recognised.
    2. **Unknown codes** end in a bare `KeyError`, which the checkout cannot show.
simulated-one-finding =
    Both points are fixed. One is left:

    - **Rounding.** 25% off 19.99 gives `14.9925`. Round to the cent once, at the end.
simulated-no-findings =
    I have nothing left to object to.

    - [x] Codes work in any letter case
    - [x] Unknown codes give a clear error
    - [x] Totals are rounded to the cent
simulated-tester-intent = I'll go through the whole checkout.
simulated-smaller-step = The turn hung, and nothing is wrong with the work. Take a smaller step: test only the discount codes.
simulated-criteria-met = Every criterion is met.
simulated-noted = Noted. The team can go on as it is.
simulated-team-offer = I would add a Tester between building and review. Press **Plan team**, and I'll propose it.
simulated-auto-start-sends = Auto Start will send it.
simulated-tester-report = I placed { $orders } orders with a discount code, from the cart to the receipt. All went through.
simulated-diagnosis-stall =
    ### Cause
    The model's stream fell silent while no command was running.

    ### Evidence
    The watchdog interrupted a confirmed turn as stalled. The connector reported no fault, and no queue was blocked.

    ### Component
    Turn

    ### Smallest repair
    Send the agent a smaller step. No setting has to change.
simulated-diagnosis-fine = Nothing is wrong: no turn hangs, and no queue is blocked.
simulated-status-build = Build
simulated-builder = Builder
simulated-reviewer = Reviewer
simulated-status-rework = Rework
simulated-status-done = Done
simulated-build-meaning = A work package is ready to be built.
simulated-tester-role = Tries the checkout as a customer would
simulated-tester-prompt = You test the whole checkout with { $tests }. Change no code. Report what was built, and what you saw.
simulated-next-step = This is the next step.
simulated-items-plan = The checkout lacks three things that share no code, so they can be built at the same time.
simulated-item-shipping = In shipping.py, charge 4.90 for shipping, and nothing for orders of 50 or more.
simulated-item-tax = In tax.py, work out the 19% tax that an amount includes.
simulated-item-receipt = In receipt.py, list each item with its count and price.
simulated-item-intent = This needs only { $file }, so I’ll leave the other files alone.
simulated-item-built = `{ $file }` is built, and the tests pass.
simulated-items-fit = I ran the tests on the merged files. The parts fit together, and each does what its item asked.
simulated-also-fixes = Codes work in any letter case, and an unknown one raises `UnknownCode`.
simulated-also-rounds = Totals are rounded to the cent, once, at the end.
simulated-pick-intent = I’ll compare the diffs, not the reports.
simulated-picked = All attempts pass the tests. None covers more of what customers will type than attempt { $number }.
