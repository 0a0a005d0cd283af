"""What a person does with their account: credentials, teams, signing in and consenting."""
