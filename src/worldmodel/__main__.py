if __name__ == "__main__":  # Worker processes run this file again under another name.
    from worldmodel.cli.main import main

    main()
