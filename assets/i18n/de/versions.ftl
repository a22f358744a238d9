versions-title = Frühere Versionen
versions-command = Frühere Versionen …
versions-restore = Wiederherstellen
versions-none = Es gibt noch keine. Eine Version wird aufbewahrt, sobald ein Teamplan, eine Vorlage oder ein Import den Workflow ändert, und ab und zu, während du ihn bearbeitest.
versions-help = Graph, Grenzen und Prompts werden wiederhergestellt. Die Agenten behalten ihre Chats, und was jetzt gezeichnet ist, wird selbst zu einer Version.
versions-prompts = Erhalten ihre frühere Anweisung zurück: { $names }
versions-nodes = { $count ->
        [one] 1 Baustein
       *[other] { $count } Bausteine
    }
versions-gone = Diese Version wird nicht mehr aufbewahrt.
versions-before-edit = Vor einer Änderung
versions-before-removal = Vor dem Löschen
versions-before-plan = Vor einem Teamplan
versions-before-import = Vor einer Vorlage oder einem Import
versions-before-restore = Vor dem Wiederherstellen
