package rbac

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/rbacledger/rbacledger/schema/placeholder"
)

var operators = map[metav1.LabelSelectorOperator]selection.Operator{
	metav1.LabelSelectorOpIn:           selection.In,
	metav1.LabelSelectorOpNotIn:        selection.NotIn,
	metav1.LabelSelectorOpExists:       selection.Exists,
	metav1.LabelSelectorOpDoesNotExist: selection.DoesNotExist,
}

// FormatSelector returns the text that stands for selector in Role.Selectors.
func FormatSelector(selector metav1.LabelSelector) (string, error) {
	text, err := json.Marshal(selector)
	if err != nil {
		return "", err
	}
	if _, err := metav1.LabelSelectorAsSelector(&selector); err != nil && !placeholder.In(string(text)) {
		return "", err
	}
	return string(text), nil
}

// ParseSelector reads one of Role.Selectors. Unlike the API server it lets a placeholder stand as a label's value.
func ParseSelector(text string) (labels.Selector, error) {
	var selector metav1.LabelSelector
	if err := json.Unmarshal([]byte(text), &selector); err != nil {
		return nil, err
	}
	for _, key := range slices.Sorted(maps.Keys(selector.MatchLabels)) {
		selector.MatchExpressions = append(selector.MatchExpressions,
			metav1.LabelSelectorRequirement{Key: key, Operator: metav1.LabelSelectorOpIn,
				Values: []string{selector.MatchLabels[key]}})
	}
	parsed := labels.NewSelector()
	for _, term := range selector.MatchExpressions {
		// The requirement is usable even when its error says that a value is no valid label.
		requirement, _ := labels.NewRequirement(term.Key, operators[term.Operator], term.Values)
		if requirement == nil {
			return nil, fmt.Errorf("invalid selector %s", text)
		}
		parsed = parsed.Add(*requirement)
	}
	return parsed, nil
}
