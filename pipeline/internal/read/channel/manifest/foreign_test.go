package manifest

import "testing"

func TestOnlyLinesThatStartWithACommentSignAreEmptied(t *testing.T) {
	const text = "# a # b\nkept # c\n\t // d\n * e\n*/\n--flag\n-- f\n*g\n/* h"
	const want = "\nkept # c\n\n\n\n--flag\n\n*g\n\n"
	if got := string(withoutComments([]byte(text))); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTestsAndDocumentsInOtherLanguagesAreNotRead(t *testing.T) {
	for name, want := range map[string]bool{
		"role.py": true, "contest.py": true, "ROLE.TF": true, "spec.ts": true, "role.yaml.j2": false, "role.go": false,
		"test_role.py": false, "conftest.py": false, "RoleTests.cs": false, "RoleIT.java": false, "role.spec.ts": false,
		"role_mocks.py": false, "role.d.ts": false, "README.md.gotmpl": false,
	} {
		if got := isForeignName(name); got != want {
			t.Errorf("isForeignName(%q) = %v, want %v", name, got, want)
		}
	}
}
