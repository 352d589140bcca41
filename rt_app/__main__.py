from rt_app.cli import main

main()
