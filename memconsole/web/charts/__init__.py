"""Charts as Plotly figures. static/charts.js gives them the page's colours and makes their points links."""
