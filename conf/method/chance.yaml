description: "Control: a guess, the floor of every table"
classifier: chance
control: A guess cannot do that, so the test set is too small or the evaluation leaks.
