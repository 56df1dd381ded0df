from gramga.cli import main

raise SystemExit(main())
