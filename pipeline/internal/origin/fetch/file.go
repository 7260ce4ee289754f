package fetch

import "context"

// File downloads the file at the endpoint's URL.
func File(ctx context.Context, e Endpoint) ([]byte, error) {
	var secrets redactor
	data, err := download(ctx, e, Redact(e.URL), maxChartSize, &secrets)
	return data, secrets.wrap("download", e.URL, err)
}
