from stream_app.cli import main

main(prog_name="sitcast")
